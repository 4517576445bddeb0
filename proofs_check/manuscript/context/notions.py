"""The terms for what words such as "convex" say, and for the symbols that the context explains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofs_check.errors import InputError
from proofs_check.manuscript.context.distributions import FUNCTIONALS, OF_WEIGHTS, DistributionElaborator
from proofs_check.manuscript.context.formulas import OF_FUNCTIONS
from proofs_check.manuscript.discourse.conventions import Notation
from proofs_check.manuscript.formula.names import SLOPE
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.manuscript.formula.shapes import SCALAR, ShapeOptions, is_zero
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.tokens import Unread
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.build import bind, make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import REAL, Sort, Term

_NORMS = ("norm_any", "norm_inf", "norm_op", "norm_dual", "norm_1", "norm_2")
#: `least` is a minimum within a domain, at which the gradient need not vanish.
_FROM_BELOW = ("minimum", "least", "floor", "infimum")


class ContextElaborator(DistributionElaborator):
    """The first of the formulas is the step. `given` are those that the text supposes."""

    def __init__(self, shapes: ShapeOptions, given: Sequence[Phrase], notation: Sequence[Notation]) -> None:
        super().__init__(shapes, given)
        # The step's `x_t` keeps its name, though a premise has a plain `x`.
        own = [self.symbols[node.text] for node in shapes.formulas[0].walk() if node.kind == "ref"]
        plain = {it.name for it in own if not (it.indices or it.arguments)}
        declared = {it.variable.name for it in self.symbols.values() if it.variable}
        self._reserved -= {it.name for it in own if not it.variable} - plain - declared
        nodes = [node for root in given for node in root.walk()]
        self._other_norm = bool(notation[0].norm_line)
        # With the upper bound, a convex function has a Lipschitz gradient.
        is_convex = any(node.kind == "notion" and node.text.endswith("convex") for node in nodes)
        self._is_one_sided = notation[1].is_smooth_above and not is_convex
        equations = [node.children for node in nodes if (node.kind, node.text) == ("relation", "eq")]
        self._defined = {left.text for left, _ in equations if left.kind == "ref" and left.children}
        #: The classes that functions are said to belong to, and what each gradient's symbol stands for.
        self.classes: list[Term] = []
        #: Each matrix with the last of its eigenvalues, or of its eigenvectors.
        self.spectra: list[tuple[Term, Term]] = []
        self.gradients: dict[Term, Term] = {}

    def _ref(self, node: Phrase) -> Term:
        symbol = self.symbols[node.text]
        slope = SLOPE.fullmatch(symbol.name) if symbol.arguments == 1 and not symbol.variable else None
        name = (slope[1] or slope[2]) if slope else ""
        key = name + node.text.removeprefix(symbol.name)
        if not slope or key not in self.symbols or not (key in self._defined or self.symbols[key].body):
            return super()._ref(node)
        point = self.term(node.children[-1])
        x = fresh("u", plain_sort(point), point, *(build.var(it.name) for it in self.symbols.values()))
        value = self._value_at(Phrase("ref", node.at, key, node.children), x)
        if slope[1] and value.op == "apply" and len(x.shape) < 2 and not value.shape:
            return make("grad", value.args[0], point)
        if slope[1] or x.shape:
            return super()._ref(node)
        for _ in range(slope[3].count("prime") - 1):
            value = bind("derivative", x, value, x)
        return bind("derivative", x, value, point)

    def _value_at(self, call: Phrase, x: Term) -> Term:
        value = super()._ref(call)
        if value.op == "defined":
            return self._lets[call.text].applied(*value.args[1:-1], x)
        return make("apply", value.args[0], x)

    def _norm(self, node: Phrase) -> Term:
        if self._other_norm and not node.text:
            return self._unknown("norm_any", self._operands(node), REAL)
        return super()._norm(node)

    def laws(self) -> Iterator[Term]:
        """What holds of each norm that is not interpreted, too."""
        yield from super().laws()
        for f in self.variables.values():
            if f.name in _NORMS and f.name in self.opaque and len(f.sort.arguments) == 1:
                u, v = (fresh(letter, f.sort.arguments[0], *self.variables.values()) for letter in "uv")
                first, second, total = (make("apply", f, it) for it in (u, v, build.add(u, v)))
                yield bind("forall", u, build.ge(first, 0))
                yield bind("forall", u, bind("forall", v, build.le(total, build.add(first, second))))

    def _relation(self, node: Phrase) -> Term:
        relation = super()._relation(node)
        if node.text not in ("preceq", "succeq", "prec", "succ"):
            return relation
        left, right = self._operands(node)
        gap = right if left is build.ZERO else left if right is build.ZERO else build.sub(left, right)
        return build.conjunction(_is_symmetric(gap), relation)

    def _notion(self, node: Phrase) -> Term:
        name, (subject, *rest) = node.text, self._operands(node)
        if name in OF_FUNCTIONS:
            is_real = self.shapes.of(node.children[0]) == SCALAR
            if subject.op != "apply" or not (is_real or (name == "lipschitz" and len(subject.shape) == 1)):
                raise Unread("it is said of no unknown real function", node.at)
            is_pair = (
                bool(rest)
                and rest[-1].op == "apply"
                and rest[-1].args[0] is subject.args[0]
                and not is_zero(node.children[0].children[-1])
            )
            points = (subject.args[1], rest.pop().args[1]) if is_pair else ()
            return self._of_function(name, node.children[0], subject, *rest, points=points)
        if name == "random":
            return build.TRUE
        if name in ("independent", "iid"):
            return _independence(node, [subject, *rest])
        if name == "invertible":
            return make(name, subject) if subject.shape else build.ne(subject, 0)
        if name in ("eigenvalues", "eigenvectors"):
            if (
                len(subject.shape) != 2
                or rest[0].op != "index"
                or len(rest[0].shape) != (name == "eigenvectors")
            ):
                raise Unread("it is not clear which matrix and which list are meant", node.at)
            self.spectra.append((subject, rest[0]))
            return build.TRUE
        if name == "least_stretch":
            return _least_singular_value(subject, rest[0])
        if name == "symmetric":
            return _is_symmetric(subject)
        if name in ("psd", "pd"):
            least = make("ge" if name == "psd" else "gt", make("eigmin", subject), 0)
            return build.conjunction(_is_symmetric(subject), least)
        if name in OF_WEIGHTS:
            return self._of_weights(name, node.children[0])
        if name in FUNCTIONALS:
            return self._naming(node.children[0])
        raise Unread(f"`{name}` is not understood", node.at)

    def _of_function(
        self, name: str, call: Phrase, value: Term, parameter: Term = build.ZERO, *, points: tuple[Term, ...]
    ) -> Term:
        """What it says of values and gradients at these two points, or any. Most steps need no more of it."""
        f, sort = value.args[0], plain_sort(value.args[1])
        u, v = points or (fresh(letter, sort, value, parameter, *self.variables.values()) for letter in "uv")
        gradient, step = None if value.shape else self._gradient(call, f, sort), build.sub(v, u)
        rise, half = build.sub(make("apply", f, v), make("apply", f, u)), build.div(parameter, 2)
        if self._other_norm and sort.shape and name in ("smooth", "lipschitz", "strongly_convex"):
            if name != "strongly_convex":
                raise InputError("it may be meant in another norm")
            name, parameter = "convex", build.ZERO
        name = "smooth_above" if name == "smooth" and self._is_one_sided else name
        if name in _FROM_BELOW:
            least = parameter if name in ("floor", "infimum") else make("apply", f, parameter)
            facts = [build.le(least, make("apply", f, u))]
            facts += [build.eq(_at(gradient, parameter), 0)] if gradient and name == "minimum" else []
        elif name in ("increasing", "decreasing"):
            if sort.shape:
                raise InputError("it is said of a function of vectors")
            facts = [build.implies(build.le(u, v), make("ge" if name == "increasing" else "le", rise, 0))]
        else:
            if f.op == "var" and name not in ("concave", "smooth_above") and not (points or value.shape):
                self.classes.append(make(name, f, *[parameter] * (parameter is not build.ZERO)))
            facts = [
                build.le(
                    notation("norm", rise) if value.shape else make("Abs", rise),
                    build.mul(parameter, notation("norm", step)),
                )
            ] * (name == "lipschitz")
        if gradient and name not in _FROM_BELOW:
            slope, other = _at(gradient, u), _at(gradient, v)
            bend = build.sub(rise, make("dot" if sort.shape else "mul", slope, step))
            curve = build.mul(half, _squared_norm(step))
            facts += {
                "convex": [build.ge(bend, 0)],
                "concave": [build.le(bend, 0)],
                "strongly_convex": [build.ge(bend, curve)],
                "smooth_above": [build.le(bend, curve)],
                "smooth": [
                    build.le(bend, curve),
                    *[build.le(build.neg(bend), curve)] * any(it.text == "Abs" for it in self._step),
                    build.le(
                        _squared_norm(build.sub(other, slope)),
                        build.mul(parameter, parameter, _squared_norm(step)),
                    ),
                ],
                "lipschitz": [build.le(notation("norm", slope), parameter)],
            }.get(name, [])
        said = build.conjunction(*facts)
        return said if points else bind("forall", u, bind("forall", v, said))

    def _gradient(self, call: Phrase, f: Term, sort: Sort) -> Term | None:
        """The unknown function that stands for it or, where a convex function has none, for a subgradient."""
        key = call.text
        name = self.symbols[key].name
        for spelling in (f"grad_{name}", f"{name}_prime")[: 1 if sort.shape else 2]:
            own = spelling + key.removeprefix(name)
            use = next((node for node in self.shapes.nodes if node.kind == "ref" and node.text == own), None)
            use = use and use.over(*call.children[:-1], use.children[-1])
            if use and (slope := self.term(use)).op != "apply":
                # A function that the text defines has its own gradient, and no unknown one.
                x = fresh("u", sort, f)
                return make("lambda", make("grad", f, x), bound=(x,)) if slope.op == "grad" else None
            if use:
                gradient = slope.args[0]
                break
        else:
            if self.symbols[key].indices:
                return None
            gradient = self._variable(
                f"grad_{key}",
                f"grad_{name}",
                Sort("function", arguments=f.sort.arguments, result=sort),
                owns_name=False,
            )
        x = fresh("u", sort, f)
        own_gradient = make("lambda", make("grad", f, x), bound=(x,))
        if gradient.op == "var" and build.fits(own_gradient, gradient.sort):
            self.gradients[gradient] = own_gradient
        return gradient


def _independence(node: Phrase, values: list[Term]) -> Term:
    """Of several variables, or of a sequence that is named by its typical member."""
    first = values[0]
    if all(value.random and value.op in ("var", "index") for value in values):
        if len(values) > 1 and node.text == "independent":
            return make("independent", *values)
        if len(values) == 1 and first.op == "index" and first.args[0].op == first.args[1].op == "var":
            return make(node.text, first.args[0])
    raise Unread("it is not clear which random variables are meant", node.at)


def _at(function: Term, point: Term) -> Term:
    return instance(function, point) if function.op == "lambda" else make("apply", function, point)


def _squared_norm(value: Term) -> Term:
    return build.power(notation("norm", value) if value.shape else value, 2)


def _least_singular_value(matrix: Term, value: Term) -> Term:
    """Only of a matrix of full column rank is it beyond doubt which value is meant."""
    least = make("eigmin", make("matmul", make("transpose", matrix), matrix))
    is_root = build.eq(build.power(value, 2), least)
    return build.conjunction(build.ge(value, 0), build.implies(build.gt(least, 0), is_root))


def _is_symmetric(matrix: Term) -> Term:
    return build.eq(make("transpose", matrix), matrix)
