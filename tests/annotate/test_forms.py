"""Forms, queries and JSON bodies, checked against a model."""

import pytest
from pydantic import BaseModel
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from paraloom_annotate.web.forms import Comment, WholeNumber, parsed
from paraloom_core import limits


class Form(BaseModel):
    pair: WholeNumber
    cap: WholeNumber | None = None
    raters: list[WholeNumber] | None = None
    comment: Comment = ""
    is_ticked: bool = False


def test_a_list_takes_every_value_and_an_empty_field_has_its_default():
    sent = MultiDict([("pair", "7"), ("cap", ""), ("raters", "1"), ("raters", "2"), ("is_ticked", "on"), ("x", "y")])
    assert parsed(Form, sent) == Form(pair=7, raters=[1, 2], is_ticked=True)


def test_a_comment_is_cleaned_and_half_an_emoji_does_not_lose_it():
    form = parsed(Form, {"pair": 1, "comment": " Odd\n\ud83d"})
    assert form.comment.encode().startswith(b"Odd")


@pytest.mark.parametrize(
    ("sent", "problem"),
    [
        (MultiDict(), "“pair” is missing"),
        *[(MultiDict({"pair": bad}), "“pair” is not valid: a whole") for bad in ("", "-1", "1.0", "٣", "9" * 10)],
        ({"pair": True}, "“pair” is not valid"),
        (MultiDict([("pair", "1"), ("raters", "1"), ("raters", "x")]), "“raters” is not valid"),
        ({"pair": 1, "comment": "x" * (limits.COMMENT_CHARACTERS + 1)}, "“comment” is not valid: it must be text"),
        ([1], "Send a JSON object"),
    ],
)
def test_a_refusal_names_the_field(sent, problem):
    with pytest.raises(BadRequest, match=problem):
        parsed(Form, sent)
