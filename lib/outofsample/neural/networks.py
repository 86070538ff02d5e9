"""Build one network for each seed, and run them all on new rows."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import keras
import numpy as np

from outofsample.errors import InputError
from outofsample.neural.programs import compiled
from outofsample.neural.steps import Singles, Weights

Builder: TypeAlias = Callable[[tuple[int, ...], int], keras.Model]

ROWS_AT_ONCE = 64


def build_networks(
    build: Builder, seeds: Sequence[int], shape: tuple[int, ...], outputs: int
) -> list[keras.Model]:
    if keras.backend.backend() != "jax":
        raise InputError("Ensemble runs on JAX. Set KERAS_BACKEND=jax before importing Keras.")
    if isinstance(build, keras.Layer) or not callable(build):
        raise InputError(
            "Each seed needs a network of its own. Pass a function build(shape, outputs) that "
            "makes one, such as oos.neural.mlp."
        )
    # Keras seeds Python's and NumPy's global generators, which belong to the caller.
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        networks = []
        for seed in seeds:
            keras.utils.set_random_seed(seed)
            networks.append(_checked(build(shape, outputs), shape, outputs))
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
    if len(set(map(id, networks))) < len(networks):
        raise InputError("build gave the same network twice. Make a new one at each call.")
    return networks


def _checked(network: Any, shape: tuple[int, ...], outputs: int) -> keras.Model:
    if not isinstance(network, keras.Model) or not network.compiled:
        raise InputError("build must return a Keras model, compiled with an optimiser and a loss.")
    found = getattr(network, "output_shape", None) or network(keras.Input(shape)).shape
    if tuple(found) != (None, outputs):
        raise InputError(
            f"The network must end in Dense({outputs}), one unit a target, but gives {found}."
        )
    # Keras cannot load a model that was saved before its optimiser was built.
    if not network.optimizer.built:
        network.optimizer.build(network.trainable_variables)
    return network


class Predictor:
    """Runs trained networks of one architecture, without the set-up of Keras' `predict`."""

    def __init__(self, networks: Sequence[keras.Model]) -> None:
        self._networks = networks
        self._weights = [Weights.of(network) for network in networks]
        self._programs: dict[int, Callable[..., Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self._networks,)  # compiled programs cannot be copied

    def __call__(self, x: Singles) -> Singles:
        """Return (networks, rows, outputs)."""
        size = 1 if len(x) == 1 else ROWS_AT_ONCE
        parts = x[np.arange(len(x) + -len(x) % size) % len(x)].reshape(-1, size, *x.shape[1:])
        if size not in self._programs:
            self._programs[size] = compiled(self._forward, self._weights[0], parts[0])
        found = [[self._programs[size](each, part) for part in parts] for each in self._weights]
        return np.array([np.concatenate(rows)[: len(x)] for rows in found])

    def _forward(self, weights: Weights, x: Any) -> Any:
        return self._networks[0].stateless_call(*weights, x)[0]
