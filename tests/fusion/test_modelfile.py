import json
import zipfile

import numpy as np
import pytest

import maianet
from maianet.fusion.modelfile import SHIPPED, read_model, write_model

FAST = SHIPPED / "fast.maianet"


@pytest.mark.parametrize("name", ["fast", "paper", "illumination"])
def test_shipped_models_carry_their_record(name):
    model = read_model(name)
    assert {"recipe", "data", "terms", "scores"} <= model.record.keys()
    assert (SHIPPED / f"{name}.maianet").stat().st_size < 10_000_000


def test_a_model_is_written_back_as_it_was_read(tmp_path):
    write_model(tmp_path / "copy.maianet", read_model("fast"))
    assert (tmp_path / "copy.maianet").read_bytes() == FAST.read_bytes()


def test_a_cut_or_damaged_model_is_named(tmp_path):
    whole, path = FAST.read_bytes(), tmp_path / "mine.maianet"
    random = np.random.default_rng(0)
    damaged = [whole[:end] for end in (0, 10, len(whole) // 2, len(whole) - 30)]
    for place in random.integers(20_000, len(whole) // 2, 8):
        damaged.append(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
    for data in damaged:
        path.write_bytes(data)
        with pytest.raises(maianet.ModelError, match=r"mine\.maianet: cut off"):
            maianet.Fuser(path)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.maianet", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 99}))
    with pytest.raises(maianet.ModelError, match="Upgrade"):
        maianet.Fuser(tmp_path / "later.maianet")


@pytest.mark.parametrize(("name", "cause"), [("fsat", "no such"), ("illumination", "not a fusion")])
def test_a_wrong_name_is_refused(name, cause):
    with pytest.raises(maianet.ModelError, match=cause):
        maianet.Fuser(name)
