"""The raters' JSON routes. Whatever changes something also answers with the next pair, after the commit."""

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache, partial
from typing import Annotated, Any

from flask import Blueprint, abort, g, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, BeforeValidator, Field

from paraloom_annotate.assignment.answer_sheets import (
    HISTORY_PAGE,
    AnswerSheet,
    Receipt,
    context_of,
    crossings_of,
    history_of,
)
from paraloom_annotate.assignment.control_items import may_show_context
from paraloom_annotate.assignment.eligibility import is_swapped, pair_as_shown
from paraloom_annotate.assignment.handout import ClientState, Handout, hand_out
from paraloom_annotate.assignment.leasing import arrive
from paraloom_annotate.assignment.slots import LeasedItem
from paraloom_annotate.assignment.standing import UNANSWERED, Answer, FlagReason, in_order, revision_at
from paraloom_annotate.raters import wording
from paraloom_annotate.study.leaving import pause_if_failing
from paraloom_annotate.web.access import barrier_of_browser, checked_barrier
from paraloom_annotate.web.campaign import campaign, translation
from paraloom_annotate.web.forms import Comment, WholeNumber, json_body, parsed, stamp_sent
from paraloom_core import limits
from paraloom_core.policy import RatingPolicy
from paraloom_core.questions import Choices, Question
from paraloom_core.scale import RatingScale
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.store.stored_texts import Surroundings
from paraloom_core.text.normalizing import clean_line, fingerprint

blueprint = Blueprint("api", __name__, url_prefix="/api")

_REFUSALS = {
    "not needed": ("not_needed", 409),
    "superseded": ("superseded", 409),
    "unknown pair": ("unknown_pair", 404),
    "early": ("early_version", 422),
    "other scale": ("other_scale", 409),
}
_LONGEST_SECONDS = 365 * 24 * 3600
_WORDING_KEY_DIGITS = 6
_QUESTION_KEY_DIGITS = 8
_SEND_CHOICES = 'Send choices as lists, such as {"score": 3, "choices": {"says_more": ["sentence1"]}}.'
_LONGEST_QUEUE = 3 * limits.PAIRS_OFFLINE  # with control items; a rater with a workbook has many more leases


def _plausible_seconds(sent: object) -> object:
    """Drop a time that cannot be true. A device's clock is no reason to refuse a rating."""
    return sent if isinstance(sent, int | float) and 0 <= sent <= _LONGEST_SECONDS else None


class _Rating(BaseModel):
    score: Annotated[int, Field(strict=True, ge=-limits.SCORE, le=limits.SCORE)]
    seconds: Annotated[float | None, BeforeValidator(_plausible_seconds)] = None
    scheme: Annotated[str | None, BeforeValidator(str)] = None  # the `scheme_key` of the page that sent it


class _RatingChoices(BaseModel):
    choices: dict[str, list[str]] | None = None


class _Flag(BaseModel):
    reason: FlagReason
    comment: Comment = ""


class _HistoryQuery(BaseModel):
    start: WholeNumber = 0


class _ProgramQuery(BaseModel):
    ahead: WholeNumber = 0


@blueprint.url_value_preprocessor
def _id_from_query(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """Take a pair's id from ?id= if it is there, since a proxy may rewrite slashes and dots in a path."""
    if values and "id" in request.args:
        values["pair"] = clean_line(request.args["id"])


@blueprint.get("/next")
def next_pair() -> ResponseReturnValue:
    """Hand out pairs. The page names the one on its screen, to learn whether that was answered elsewhere."""

    def look_up(sheet: AnswerSheet) -> Receipt:
        return sheet.read() if sheet.name else Receipt("stored")

    return _then_next(look_up, clean_line(request.args.get("shown", "")))


@blueprint.put("/ratings/<anything:pair>")
def rate(pair: str) -> ResponseReturnValue:
    body, stamp = json_body(), stamp_sent()

    def give(sheet: AnswerSheet) -> Receipt:
        policy, scale = sheet.policy, sheet.policy.scale
        send_a_score = f'Send JSON such as {{"score": {scale.usual_yes_from}}}, with a whole number from {scale}.'
        rating = parsed(_Rating, body, send_a_score)
        if _is_on_another_scale(rating.scheme, policy):
            return sheet.refuse_other_scale(rating.score, rating.seconds)
        if rating.score not in scale.scores:
            abort(400, send_a_score)
        choices = None
        if "choices" in body:
            as_shown = _checked_choices(parsed(_RatingChoices, body, _SEND_CHOICES).choices, rating, policy)
            choices = in_order(as_shown, is_swapped(_seed_shown(rating.scheme, policy), sheet.rater.id, pair))
        return sheet.give(Answer("rating", rating.score, choices=choices), stamp, rating.seconds)

    return _then_next(give, pair)


@blueprint.put("/skips/<anything:pair>")
def skip(pair: str) -> ResponseReturnValue:
    return _give(pair, Answer("skip", reason="skip"))


@blueprint.put("/flags/<anything:pair>")
def flag(pair: str) -> ResponseReturnValue:
    sent = parsed(_Flag, json_body())
    return _give(pair, Answer("flag", reason=sent.reason, comment=sent.comment))


@blueprint.delete("/ratings/<anything:pair>")
def withdraw_rating(pair: str) -> ResponseReturnValue:
    return _give(pair, Answer("rating"))


@blueprint.delete("/skips/<anything:pair>")
def withdraw_skip(pair: str) -> ResponseReturnValue:
    return _give(pair, Answer("skip"))


@blueprint.delete("/flags/<anything:pair>")
def withdraw_flag(pair: str) -> ResponseReturnValue:
    return _give(pair, Answer("flag"))


@blueprint.delete("/answers/<anything:pair>")
def undo(pair: str) -> ResponseReturnValue:
    if (stamp := stamp_sent()) is None:
        abort(400, "The field “version” is missing.")
    return _then_next(lambda sheet: sheet.undo(stamp), pair)


@blueprint.get("/scheme")
def scheme() -> ResponseReturnValue:
    """List the scores and further questions, for a program."""
    policy = RatingPolicy.of(campaign().settings)
    questions = [asdict(question) for question in policy.questions]
    return jsonify(scores=list(policy.scale.scores), labels=policy.scale.labels, questions=questions)


@blueprint.get("/history")
def history() -> ResponseReturnValue:
    start = parsed(_HistoryQuery, request.args).start
    with campaign().store.reading() as connection:
        answers = history_of(connection, g.visitor.rater, _shuffle_seed(), start)
    return jsonify(answers=answers, more=len(answers) == HISTORY_PAGE)


@blueprint.get("/context/<anything:pair>")
def context(pair: str) -> ResponseReturnValue:
    with campaign().store.reading() as connection:
        if not may_show_context(connection, campaign().settings.rating):
            return jsonify(sides=[Surroundings([], [])] * 2)
        return jsonify(sides=context_of(connection, g.visitor.rater, _shuffle_seed(), pair))


@blueprint.get("/guidelines")
def guidelines() -> ResponseReturnValue:
    return jsonify(campaign().guidelines())


def _shuffle_seed() -> int | None:
    return RatingPolicy.of(campaign().settings).shuffle_seed


def _give(pair: str, answer: Answer) -> ResponseReturnValue:
    stamp = stamp_sent()
    return _then_next(lambda sheet: sheet.give(answer, stamp), pair)


def _then_next(act: Callable[[AnswerSheet], Receipt], pair: str) -> ResponseReturnValue:
    """Act on the rater's answers about one pair, and hand out their next pairs, all in one transaction."""
    here, asked = campaign(), request.args
    settings = here.settings
    with here.store.writing() as connection:
        now = time.time()
        if not (rater := arrive(connection, g.token_hash, pair, settings.rating, now)):
            abort(401, "no_link")
        barrier = checked_barrier(rater)
        policy = stored_policy(connection, rater.policy)
        sheet = AnswerSheet(connection, settings.rating, rater, pair, now, policy)
        receipt = act(sheet)
        barrier = barrier or pause_if_failing(connection, rater, settings) or barrier_of_browser()
        if barrier:
            body: dict[str, Any] = {"pair": None, "stopped": barrier}
        else:
            client = _client_state(is_empty_handed=receipt.after != UNANSWERED and not rater.has_other_leases)
            handout = hand_out(connection, rater, client, settings, now)
            reply_for = _for_the_page if client.is_page else _for_a_program
            body = reply_for(handout, client, partial(pair_as_shown, policy.shuffle_seed, rater.id))
            if client.is_page and request.method == "GET":
                body["crossings"] = crossings_of(sheet)
    if "page" in asked or "version" in asked:
        is_reversed = bool(policy.questions) and is_swapped(policy.shuffle_seed, rater.id, pair)
        body |= {
            "time": revision_at(time.time()),
            "receipt": receipt.as_shown(is_reversed),
            "scheme": scheme_key(policy),
            "guidelines": here.guidelines_key(),
        }
    if receipt.outcome in _REFUSALS and request.method != "GET":
        key, status = _REFUSALS[receipt.outcome]
        return jsonify(body | {"error": translation()(key)}), status
    return jsonify(body)


def _client_state(is_empty_handed: bool) -> ClientState:
    """Read from the query whether a page or a program asks, and how things stand with it."""
    query = request.args
    if "page" in query:
        mode = query["page"]
        return ClientState(is_idle=mode == "idle", has_backlog=mode == "backlog", has_answered=request.method != "GET")
    ahead = parsed(_ProgramQuery, query).ahead if "ahead" in query else 0
    return ClientState(asks_for=1 + min(ahead, limits.PAIRS_AHEAD), is_empty_handed=is_empty_handed)


def _for_a_program(handout: Handout, client: ClientState, shown: Callable[[LeasedItem], object]) -> dict[str, Any]:
    """Word a handout as the documented API has it."""
    pairs = [shown(item) for item in handout.items[: client.asks_for]]
    body: dict[str, Any] = {"pair": pairs[0] if pairs else None}
    if client.asks_for != 1:
        body["ahead"] = pairs[1:]
    if handout.idle_reason and handout.idle_reason.look_in_seconds is not None:
        body["waiting"] = True
    return body


def _for_the_page(handout: Handout, client: ClientState, shown: Callable[[LeasedItem], object]) -> dict[str, Any]:
    """Word a handout for rate.js: the ids in their turn, and the text of those that the page may lack."""
    queue = handout.items[:_LONGEST_QUEUE]
    texts = queue if client.wants_all_texts else handout.new
    return {
        "queue": [item.name for item in queue],
        "pairs": [shown(item) for item in texts],
        "done": handout.done,
        "workload": handout.workload and vars(handout.workload),
        "idle_reason": handout.idle_reason,
    }


@blueprint.app_context_processor
def template_values() -> dict[str, Any]:
    """Give the scale and further questions to the rating screen, practice and its feedback."""
    policy = RatingPolicy.of(campaign().settings)
    return {
        "scheme": {"scale": policy.scale, "questions": policy.questions, "key": scheme_key(policy)},
        "labels": wording,
    }


@lru_cache(maxsize=4)
def scheme_key(policy: RatingPolicy) -> str:
    """A short text that stands for the scale and the further questions.

    A page sends it with each rating, which may have waited offline while the owner changed the settings.
    """
    wording = f"{fingerprint(repr(policy.scale), repr(policy.questions)):x}"[:_WORDING_KEY_DIGITS]
    questions = [_question_key(question, policy.shuffle_seed) for question in policy.questions]
    return ".".join([_scale_key(policy.scale), wording, *questions])


def _seed_shown(scheme: str | None, policy: RatingPolicy) -> int | None:
    """The seed by which the page with this `scheme_key` ordered the sentences."""
    if scheme is None:
        return policy.shuffle_seed
    was_shuffled = any(_question_key(question, policy.seed) in scheme.split(".") for question in policy.questions)
    return policy.seed if was_shuffled else None


def _is_on_another_scale(scheme: str | None, policy: RatingPolicy) -> bool:
    """Whether the page with this `scheme_key` showed a scale that has since been replaced."""
    return scheme is not None and scheme.split(".")[0] != _scale_key(policy.scale)


def _checked_choices(sent: dict[str, list[str]] | None, rating: _Rating, policy: RatingPolicy) -> Choices | None:
    """Check the answers to further questions. A page's answer to a question that has changed is left out."""
    if sent is None:
        return None
    asked = {question.name: question for question in policy.questions if question.is_asked(rating.score)}
    if rating.scheme is not None:
        keys_shown, seed = rating.scheme.split("."), _seed_shown(rating.scheme, policy)
        unchanged = [name for name, question in asked.items() if _question_key(question, seed) in keys_shown]
        sent = {name: sent[name] for name in unchanged if name in sent}
    elif not sent.keys() <= asked.keys():
        abort(400, f"The questions for a score of {rating.score} are: {', '.join(asked) or 'none'}.")
    try:
        return {name: asked[name].checked(chosen) for name, chosen in sent.items()} or None
    except ValueError as error:
        abort(400, f"{error}.")


def _scale_key(scale: RatingScale) -> str:
    return f"{scale.lowest}_{scale.highest}"


def _question_key(question: Question, seed: int | None) -> str:
    """A short text that changes with the question, and with the seed, which decides the order of the sentences."""
    return f"{fingerprint(question.key, str(seed)):x}"[:_QUESTION_KEY_DIGITS]
