"""A copied set of answers is noted, and a large class of honest mistakes gives no note."""

import numpy as np

from reportgen.handout.record.scheme import ExpectedNumber, PartScheme
from reportgen.handout.roster import Student
from reportgen.marking.judging import Marker
from reportgen.marking.likeness import likenesses
from reportgen.marking.results import Entered, StudentResult


def result(number, right, typed):
    words = dict.fromkeys(("quantity", "prompt", "text", "shown"), "")
    answers = {
        f"q1_{at}": ExpectedNumber(
            key=f"q1_{at}", marks=1, value=value, tolerance=value / 200, **words
        )
        for at, value in enumerate(right)
    }
    marker = Marker(answers, dict(zip(answers, typed, strict=True)), {})
    part = PartScheme(
        key="q1", problem=1, letter="a", title="", by_hand=0, answers=tuple(answers.values())
    )
    judgements = {key: marker.judge(key) for key in answers}
    return StudentResult(Student(str(number)), (part,), judgements, False, Entered())


def test_only_the_copied_answers_are_noted_in_classes_of_200():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        right = rng.lognormal(2, 0.3, (200, 8))
        # Three answers follow from one figure that many students share.
        right[:, :3] = rng.choice(np.arange(3, 8, 0.1), (200, 1)) * [1, 1.5, 0.04]
        given = right * rng.lognormal(0, 0.2, (200, 8))
        given[:, :3] = right[:, :3] * rng.lognormal(0, 0.2, (200, 1))
        given[7] = right[70]
        digits = rng.choice([2, 3, 4], 200)
        digits[7] = 4
        results = [
            result(at, right[at].tolist(), [f"{value:.{digits[at]}g}" for value in given[at]])
            for at in range(200)
        ]
        assert [(each.id, each.other) for each in likenesses(results)] == [("7", "70")]
