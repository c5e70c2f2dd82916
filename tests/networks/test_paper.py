"""The paper's networks against its equations, written out again in NumPy."""

import numpy as np
import pytest
import torch

from maianet.networks.catalogue import build
from maianet.networks.layers import ChannelAttention, cmdaf, gap


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def leaky(x):
    return np.where(x > 0, x, 0.2 * x)


def pooled(features):
    return features.mean((1, 2), keepdims=True)


class Oracle:
    def __init__(self, network):
        torch.manual_seed(1)
        for weight in network.parameters():
            weight.data.normal_(0, 1.2 / weight[0].numel() ** 0.5 if weight.ndim > 1 else 0.2)
        self.weights = {name: w.double().numpy() for name, w in network.state_dict().items()}

    def convolve(self, name, features, dilation=1, stride=1):
        kernel = self.weights[f"{name}.weight"]
        size, (_, height, width) = kernel.shape[-1], features.shape
        pad = dilation * ((size - 1) // 2)
        padded = np.pad(features, [(0, 0), (pad, pad), (pad, pad)])
        result = self.weights[f"{name}.bias"][:, None, None]
        for i, j in np.ndindex(size, size):
            shifted = padded[:, i * dilation :: stride, j * dilation :: stride]
            shifted = shifted[:, : height // stride, : width // stride]
            result = result + np.einsum("oc,chw->ohw", kernel[..., i, j], shifted)
        return result

    def fuse(self, infrared, visible, multiscale, attention, opposite):
        sign = -1 if opposite else 1
        for depth in range(5):
            infrared = leaky(self.convolve(f"infrared.{depth}", infrared))
            visible = leaky(self.convolve(f"visible.{depth}", visible))
            if depth < 4:
                d = visible - infrared
                infrared = infrared + sigmoid(pooled(d)) * d * sign
                visible = visible + sigmoid(pooled(-d)) * -d * sign
        features = np.concatenate([infrared, visible])
        if multiscale:
            squeezed = leaky(self.convolve("multiscale.squeeze", features))
            scales = [
                leaky(self.convolve(f"multiscale.branches.{n}", squeezed, n + 1)) for n in range(4)
            ]
            features = features + leaky(self.convolve("multiscale.merge", np.concatenate(scales)))
        if attention:
            kernel = self.weights["attention.across.weight"].ravel()
            scores = np.correlate(pooled(features).ravel(), kernel, "same")
            features = features * sigmoid(scores)[:, None, None]
        for depth in range(4):
            features = leaky(self.convolve(f"decoder.{depth}", features))
        return np.tanh(self.convolve("head", features))


@pytest.mark.parametrize(
    ("multiscale", "attention", "opposite"),
    [(True, True, False), (False, False, False), (True, False, True), (False, True, False)],
)
def test_fusion_network_follows_the_equations(multiscale, attention, opposite):
    switches = {"multiscale": multiscale, "attention": attention, "opposite": opposite}
    network = build({"kind": "paper", "width": 2, **switches}).double()
    pair = np.random.default_rng(0).uniform(-1, 1, (2, 13, 17))
    expected = Oracle(network).fuse(pair[:1], pair[1:], **switches)
    got = network(torch.tensor(pair)[None])[0].detach().numpy()
    assert expected.std() > 0.01
    np.testing.assert_allclose(got, expected, atol=1e-9)


def test_illumination_network_follows_table_3():
    network = build({"kind": "illumination"}).double()
    oracle = Oracle(network)
    features = visible = np.random.default_rng(0).uniform(-1, 1, (1, 32, 48))
    for depth in range(4):
        features = leaky(oracle.convolve(f"layers.{depth}", features, stride=2))
    assert features.shape == (128, 2, 3)
    weights = oracle.weights
    hidden = leaky(weights["hidden.weight"] @ pooled(features).ravel() + weights["hidden.bias"])
    expected = weights["head.weight"] @ hidden + weights["head.bias"]
    np.testing.assert_allclose(network(torch.tensor(visible)[None])[0].detach(), expected)


def test_the_default_widths_are_the_papers():
    network = build({"kind": "paper"})
    branch = [(16, 1, 1, 1), (16, 16, 3, 3), (32, 16, 3, 3), (64, 32, 3, 3), (128, 64, 3, 3)]
    assert [layer.weight.shape for layer in network.infrared] == branch
    assert [layer.weight.shape for layer in network.visible] == branch
    assert [layer.out_channels for layer in network.decoder] == [256, 128, 64, 32]
    assert round(sum(weight.numel() for weight in network.parameters()) / 1e6, 2) == 1.52


def test_cmdaf_by_hand():
    infrared, visible = torch.tensor([[[[1.0, 3.0]]]]), torch.tensor([[[[2.0, 4.0]]]])
    for branch in cmdaf(infrared, visible):  # sigmoid(1) = 0.7311
        assert branch.ravel().tolist() == pytest.approx([1.7311, 3.7311], abs=1e-4)


@pytest.mark.parametrize(("channels", "size"), [(256, 11), (128, 9), (64, 9), (32, 7)])
def test_attention_kernel_follows_equation_4(channels, size):
    assert ChannelAttention(channels).across.kernel_size == (size,)


def test_patches_of_a_group_share_one_mean():
    features = torch.arange(4.0).view(4, 1, 1, 1).expand(4, 1, 2, 2)
    assert gap(features, 2).ravel().tolist() == [0.5, 0.5, 2.5, 2.5]
