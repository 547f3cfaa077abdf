"""Label Studio's exports, as flat records with one rating each."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from paraloom_core.tables.headers import PAIR_COLUMNS, plain_name

_ANSWERS = ("rating", "number", "choices")


def flat_records(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a record for each rating of a Label Studio task. Any other record passes unchanged."""
    annotations = item.get("annotations", item.get("completions"))
    if isinstance(item.get("data"), dict) and isinstance(annotations, list | None):
        yield from _task_records(item["data"], _objects(annotations))
    elif "annotation_id" in item and "annotator" in item:  # the JSON-MIN form
        answers = {key: _answer(value[0]) for key, value in item.items() if _objects(value)}
        task_scores = _scores_among(item if any(answers.values()) else _task_keys(item))
        # The id is only the task's number, which another campaign's export would repeat.
        yield _without(item, ["id", "annotation_id", *task_scores]) | answers
    else:
        yield item


def answer_in_cell(cell: str) -> str | None:
    """The answer in a cell of the CSV export, which has stars and numbers as JSON: [{"rating": 5}]."""
    try:
        results = _objects(json.loads(cell)) if cell.startswith("[{") else []
    except (ValueError, RecursionError):
        return None
    answer = _answer(results[0]) if len(results) == 1 else None
    return None if answer is None else str(answer)


def _task_records(data: dict[str, Any], annotations: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield each person's latest annotation of a task, with a column for each control."""
    latest = {}
    for annotation in sorted(annotations, key=lambda each: str(each.get("updated_at") or "")):
        who = annotation.get("completed_by")
        name = (who.get("email") or who.get("id")) if isinstance(who, dict) else who
        answers = {
            str(result.get("from_name")): answer
            for result in _objects(annotation.get("result"))
            if (answer := _answer(result.get("value"))) is not None
        }
        if answers and not annotation.get("was_cancelled"):
            latest[str(name)] = {"annotator": name, "seconds": annotation.get("lead_time"), **answers}
    pair = _without(data, _scores_among(data))
    if not latest:
        yield pair
    for rating in latest.values():
        yield pair | rating


def _task_keys(item: dict[str, Any]) -> list[str]:
    """The keys that came with the task. JSON-MIN writes the task, then `id`, the answers and `annotator`."""
    keys = list(item)
    task_end = keys.index("id") if "id" in item else 0
    has_answers = keys.index("annotator") > task_end + 1
    return keys[:task_end] if has_answers or not item["annotator"] else []


def _scores_among(keys: Iterable[str]) -> list[str]:
    """The keys that name a score or label. One that came with the task is no rater's."""
    return [key for key in keys if plain_name(key) in PAIR_COLUMNS["score"] + PAIR_COLUMNS["label"]]


def _without(record: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}


def _answer(value: Any) -> Any:
    if not isinstance(value, dict):
        return None
    answer = next((value[kind] for kind in _ANSWERS if kind in value), None)
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
