"""What numerical libraries keep for the whole process, and a new interpreter must be told.

A simulator that lost its precision on the way would be another simulator.
"""

from __future__ import annotations

import decimal
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

#: The objects that these export, such as `mpmath.mp` and `mpmath.pi`, are bound to the library's own state.
_STATEFUL = ("mpmath", "flint", "jax", "os")


def settings() -> Iterator[tuple[Any, ...]]:
    """Calls, each a function and its arguments, that give a new interpreter the settings of this one."""
    yield setattr, sys, "argv", sys.argv
    yield decimal.setcontext, decimal.getcontext()
    if mpmath := sys.modules.get("mpmath"):
        yield setattr, mpmath.mp, "prec", mpmath.mp.prec
        yield setattr, mpmath.iv, "prec", mpmath.iv.prec
    if flint := sys.modules.get("flint"):
        yield setattr, flint.ctx, "prec", flint.ctx.prec
    if jax := sys.modules.get("jax"):
        yield _configure_jax, jax.config.values
    if torch := sys.modules.get("torch"):
        yield torch.set_default_dtype, torch.get_default_dtype()


def registrations(kind: type) -> Iterator[tuple[Any, ...]]:
    """Calls that tell libraries again of one of the author's classes."""
    # JAX has no public way to ask how a class was registered.
    if entry := getattr(sys.modules.get("jax._src.tree_util"), "_registry", {}).get(kind):
        yield _register_pytree, kind, entry.to_iter, entry.from_iter


def reference(value: object) -> tuple[Any, ...] | None:
    """How to find an object that stands for its library's state, and so must not be copied."""
    library = str(type(value).__module__).partition(".")[0]
    if library in _STATEFUL:
        for name, exported in vars(sys.modules[library]).items():
            if exported is value:
                return getattr, (sys.modules[library], name)
    if (jax := sys.modules.get("jax")) and isinstance(value, jax.Device):
        return _jax_device, (value.platform, value.id)
    return None


def _configure_jax(values: Mapping[str, object]) -> None:
    config = import_module("jax").config
    for name, default in config.values.items():
        if values.get(name, default) != default:
            config.update(name, values[name])


def _register_pytree(kind: type, flatten: object, unflatten: object) -> None:
    # The base classes of Equinox and Flax have done it already.
    if not any(registrations(kind)):
        import_module("jax").tree_util.register_pytree_node(kind, flatten, unflatten)


def _jax_device(platform: str, id: int) -> object:
    return next(device for device in import_module("jax").devices(platform) if device.id == id)
