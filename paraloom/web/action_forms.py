"""Making a form of an action: the fields for its options, and reading what was sent in them.

Only an option with a label is on a form, so no form can name a path or set what is for Python alone.
"""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from flask import request
from pydantic import AfterValidator, BaseModel, create_model

from paraloom.actions.declaring import Action, Option, Values
from paraloom_annotate.web.forms import WholeNumber, parsed, up_to_digits

_SEED_DIGITS = 10


@dataclass(frozen=True)
class OptionField:
    """One option, as the macro `option` in ui.html draws it."""

    name: str
    option: Option
    value: Any
    is_required: bool
    is_changed: bool  # from its default

    @property
    def label(self) -> str:
        return self.option.label + (" (%)" if self.option.is_share else "")

    @property
    def kind(self) -> str:
        return {bool: "switch", str: "text"}.get(self.option.item_type, "number")

    @property
    def is_checkbox(self) -> bool:
        return self.kind == "switch" and not self.option.choices

    @property
    def shown(self) -> Any:
        if self.option.is_share and self.value is not None:
            return round(100 * self.value)
        return f"{self.value:g}" if isinstance(self.value, float) else self.value

    @property
    def bounds(self) -> dict[str, object]:
        scale = 100 if self.option.is_share else 1
        bounds = {"min": self.option.least or 0, "max": self.option.most}
        return {name: scale * bound for name, bound in bounds.items() if bound is not None}


class ActionForm(dict[str, OptionField]):
    """An action's fields by name, holding these values or else the defaults."""

    def __init__(self, action: Action[Any, Any], values: Values | None = None) -> None:
        for name, option in action.options.items():
            if option.label:
                default = action.default_of(name)
                value = (values or {}).get(name, default)
                self[name] = OptionField(name, option, value, action.is_required(name), value not in (default, []))

    def but(self, *names: str) -> list[OptionField]:
        """The fields that a page has not placed by name. So a new option shows with no change to the page."""
        return [field for name, field in self.items() if name not in names]


def sent_options(action: Action[Any, Any], **others: Any) -> dict[str, Any]:
    """Read the options that the request's form gives an action, add `others`, and check them all."""
    sent = request.form if request.method == "POST" else request.args
    options = parsed(_model_of(action), sent).model_dump(exclude_unset=True) | others
    action.checked(options)
    return options


@cache
def _model_of(action: Action[Any, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (_type_of(name, option), ... if action.is_required(name) else None)
        for name, option in action.options.items()
        if option.label
    }
    return create_model("Options", **fields)


def _type_of(name: str, option: Option) -> Any:
    if option.is_share:
        return Annotated[float, AfterValidator(lambda percentage: percentage / 100)]
    if option.type is int:
        return Annotated[int, up_to_digits(_SEED_DIGITS)] if name == "seed" else WholeNumber
    return option.type
