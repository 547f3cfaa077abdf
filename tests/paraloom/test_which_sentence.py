"""A question about one of the two sentences, made in Settings, gets answers that name the right one."""

import pytest

from support.projects import add_pairs, exported
from support.raters import callers, owner_of

OWN = {"questions": "uzun", "questions.0.text": "Hangisi daha uzun?", "questions.0.choices": "Üstteki\r\nAlttaki"}
TICKED = {"questions": ["", "says_more"]}


def save(project, form):
    reply = owner_of(project).post("/owner/settings", data={"section": "questions", "was-questions": "{}", **form})
    assert reply.status_code < 400


def second_among(pair, choices):
    """Of the choices for the upper and the lower sentence, the one for the sentence that is stored second."""
    return [choices[pair["sentence2"].startswith("Second")]]


@pytest.mark.parametrize(
    ("form", "name", "choices", "orders"),
    [(OWN, "uzun", ["Üstteki", "Alttaki"], 1), (TICKED, "says_more", ["sentence1", "sentence2"], 2)],
)
def test_an_answer_names_the_sentence_that_the_rater_meant(project, form, name, choices, orders):
    add_pairs(project, 8)
    save(project, form)
    (ada,) = callers(project, "Ada")
    sent = []
    while pair := ada.client.get("/api/next").json["pair"]:
        sent += second_among(pair, choices)
        ada.client.put(f"/api/ratings/{pair['id']}", json={"score": 3, "choices": {name: sent[-1:]}})
    assert [row[f"question_{name}"] for row in exported(project, "ratings")] == [choices[1]] * 8
    assert len(set(sent)) == orders


def test_answers_that_waited_while_shuffling_was_ended_keep_their_meaning(project):
    add_pairs(project, 8)
    save(project, TICKED)
    (ada,) = callers(project, "Ada")
    page = ada.client.get("/api/next?page=active").json
    answers = {pair["id"]: second_among(pair, ["sentence1", "sentence2"]) for pair in page["pairs"]}
    save(project, OWN | {"questions": ["uzun", "says_more"]})
    for pair, chosen in answers.items():
        body = {"score": 3, "choices": {"says_more": chosen}, "scheme": page["scheme"]}
        ada.client.put(f"/api/ratings/{pair}", json=body)
    assert ["sentence1"] in answers.values()
    assert [row["question_says_more"] for row in exported(project, "ratings")] == ["sentence2"] * len(answers)
