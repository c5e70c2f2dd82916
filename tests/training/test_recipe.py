import pytest

from maianet import InputError
from maianet.training.recipe import SHIPPED, fine_tuning, read_recipe


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_recipes_are_valid(name):
    assert read_recipe(name).fusion.steps > 0


def test_the_papers_schedule():
    recipe = read_recipe("paper")
    for stage, steps, batch in [
        (recipe.illumination, 100 * 438, 128),
        (recipe.fusion, 30 * 819, 64),
    ]:
        assert (stage.steps, stage.batch, stage.patch, stage.sampling) == (steps, batch, 64, "grid")
        assert (stage.optimizer, stage.rate_at(0), stage.rate_at(steps - 1)) == ("adam", 1e-3, 1e-3)
    assert recipe.loss == read_recipe("two-core").loss
    assert recipe.network == read_recipe("two-core").network


def test_a_file_saved_by_notepad_extends_a_shipped_recipe(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes('base = "fast"\r\n[fusion]\r\nsteps = 7\r\n'.encode("utf-8-sig"))
    recipe = read_recipe(path)
    assert (recipe.fusion.steps, recipe.fusion.patch) == (7, read_recipe("fast").fusion.patch)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('base = "fast"\n[fusion]\nstep = 3', "fusion.step"),
        ('base = "fast"\n[fusion]\nrate = nan', "fusion.rate"),
        ('base = "two-core"\n[fusion]\nbatch = 4', "group must divide"),
        ('base = "slow"', "base must be"),
        ("steps = ", "TOML"),
        ("", "fusion"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, cause):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        read_recipe(path)


@pytest.mark.parametrize(("model", "loss"), [("fast", "picture"), ("paper", "paper")])
def test_fine_tuning_keeps_the_models_own_loss(model, loss):
    recipe = fine_tuning(model, {})
    assert (recipe.loss.kind, recipe.illumination) == (loss, None)
