"""What is said of an operator. Formulas are text in the claim language, about its operands `x` and `y`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

EVERYWHERE, NOWHERE = "True", "False"


@dataclass(frozen=True, kw_only=True)
class Operator:
    name: str
    #: Where it has a value, once its operands have theirs.
    domain: str
    #: Where, within its domain, it is infinitely differentiable. If anywhere, it is continuous on its domain.
    smooth: str = NOWHERE
    #: The numbers of operands that it may have; None is any number.
    arity: tuple[int, ...] | None = (1,)
    #: What a formula may call it. The first is printed.
    calls: tuple[str, ...] = ()
    #: Its names elsewhere, if it has any. `numpy` may be a path in `scipy.special`.
    sympy: str = ""
    numpy: str = ""
    coq: str = ""
    #: A command, or a pair of fences.
    latex: str | tuple[str, str] = ""
    lemmas: tuple[Lemma, ...] = ()

    def __post_init__(self) -> None:
        if not self.domain:
            raise ValueError(f"`{self.name}` needs a domain")


class Course(Enum):
    """How a function runs on any interval inside its domain."""

    RISING = auto()  # strictly
    FALLING = auto()  # strictly
    STEPPING = auto()  # it never falls
    VALLEY = auto()  # it rises strictly with |x|


class Growth(Enum):
    """What bounds |f(x)|. Outside its domain, a function counts as 0 here."""

    BOUNDED = auto()
    LINEAR = auto()  # 1 + the sum of its operands' magnitudes
    EXPONENTIAL = auto()  # exp(|x|)


class Image(NamedTuple):
    """An interval that holds all its values. It is open unless it is `closed`."""

    low: Fraction | float = -inf
    high: Fraction | float = inf
    closed: bool = False


def _no_ball(x: Any) -> Any:
    return x.nan()


@dataclass(frozen=True, kw_only=True)
class Function(Operator):
    """A function of numbers. One of a single real acts on each entry of a vector."""

    #: Its derivative, where it is smooth, if the language can write that.
    derivative: str = ""
    #: On an Arb ball inside its domain.
    ball: Callable[[Any], Any] = _no_ball
    #: On a complex ball that meets the real line: its analytic continuation, or None or no finite ball.
    continued: Callable[[Any], Any] = lambda z: None
    #: Its value at an integer of its domain, if that is known: an integer, or a formula.
    exact: Callable[[int], int | str | None] = dict[int, int]().get
    course: Course | None = None
    #: For a sine wave: a maximum, as a multiple of pi.
    crest: float | None = None
    image: Image = field(default_factory=Image)
    growth: Growth | None = None
    odd: bool = False
    #: Arguments at which it may have the value x. They only guide searches.
    inverses: tuple[str, ...] = ()
    #: It takes integers only.
    of_integers: bool = False
    #: Its value is an integer: always, or if its operands are.
    rounds: bool = False
    keeps_integers: bool = False
    #: Its name is a letter, which with no arguments is a variable.
    is_letter: bool = False


@dataclass(frozen=True, kw_only=True)
class Relation(Operator):
    sign: str
    #: The signs of left - right at which it holds.
    holds_at: tuple[int, ...]
    opposite: str
    #: With its sides exchanged.
    mirrored: str


class Over(Enum):
    """What a binder's variables range over."""

    #: The first, over the integers between its last two operands; with no such operands, over its type.
    RANGE = auto()
    #: Each, from 1 to one of its further operands.
    ENTRIES = auto()
    #: The neighbourhood of its last operand.
    POINT = auto()
    TYPES = auto()
    #: Almost all reals between its last two operands.
    INTERVAL = auto()
    #: The integers from its last operand on.
    TAIL = auto()
    #: All that are near enough to a point, on a side of it.
    APPROACH = auto()
    #: All of its type that meet a condition.
    SELECTION = auto()


@dataclass(frozen=True, kw_only=True)
class Binder(Operator):
    """Its variables scope over its first operand, which needs a value wherever they range."""

    over: Over
    #: How many variables it binds; None is any number.
    binds: int | None = 1


class Tactic(Enum):
    """When the prover turns to a lemma. This bears on no verdict."""

    #: An equation whose left side is rewritten wherever it matches.
    DEFINITION = auto()
    #: An equation for f(-a), by which the arguments of f come to have one sign.
    REFLECTION = auto()
    #: At each value of its function, with that argument for `a`. It may bring in other values.
    RELATIVE = auto()


class Lemma(NamedTuple):
    """`text` is "guard => statement", or the statement alone, for all reals a, b, c and integers n, k.

    With a number for `use`, it is tried at the function values at hand, the lowest numbers first. With None,
    a method of the prover asks for it by name.
    """

    name: str
    text: str
    use: Tactic | int | None = None
