"""Which steps of a display the words beside one row bear on."""

import pytest

CHAIN = r"\begin{align*} a &\le b \\ &\le c && %s \\ &\le x \\ &\le y && %s \end{align*}"


def restricted(claims):
    assert not any(claim.unread for claim in claims)
    return [any("the display says" in it for it in claim.caveats) for claim in claims]


@pytest.mark.parametrize(
    "remark", ["as the inputs are bounded", r"(as $b \le 1$)", "as $f$ is increasing", "as in the lemma"]
)
def test_a_reason_restricts_nothing(declared, remark):
    assert restricted(declared(CHAIN % (rf"\text{{{remark}}}", ""))) == [False] * 4


@pytest.mark.parametrize(
    "remark",
    [r"as $n \to \infty$", "as $n$ grows", "as far as it is known", "as $n$ is made large", "on the event"],
)
def test_a_restriction_holds_from_its_row_on_and_at_the_end_for_all(declared, remark):
    remark = rf"\text{{{remark}}}"
    assert restricted(declared(CHAIN % (remark, ""))) == [False, True, True, True]
    assert restricted(declared(CHAIN % ("", remark))) == [True] * 4
