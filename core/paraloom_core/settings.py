"""The settings of a project.

A description is both a comment in paraloom.toml and a hint on the Settings page, so it holds none of the file's
notation. Where that needs showing, `examples` does it.
"""

import datetime
from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic_core import ErrorDetails

from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.questions import Question, question_of
from paraloom_core.remedies import Message, Run, SettingName
from paraloom_core.scale import NAMED_SCALES, YES_FROM, RatingScale, project_scale
from paraloom_core.text.languages import TextSettings, normal_tag

_ROUNDING_SLACK = 0.011  # lets three shares of 0.33 add up to 1


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Section)


def overridden(section: S, **changes: object) -> S:
    """The section with the values given for one run. None means as set."""
    given = {name: value for name, value in changes.items() if value is not None}
    try:
        return section.model_validate(dict(section) | given)
    except ValidationError as error:
        problem = error.errors()[0]
        (name,) = (name for name, field in Settings.model_fields.items() if field.annotation is type(section))
        raise ParaloomError(refusal((name, *problem["loc"]), problem)) from None


def refusal(location: Sequence[str | int], problem: ErrorDetails) -> Message:
    """Word pydantic's refusal of the value at this place in the settings, such as ("rating", "cap")."""
    is_in_section = isinstance(Settings.model_fields[str(location[0])].default, BaseModel)
    depth = 2 if is_in_section else 1
    if len(location) < depth:
        return Message("These settings do not fit together: ", reason_in(problem), ".")
    setting = SettingName(".".join(map(str, location[:depth])))
    entry = ".".join(part for part in location[depth:] if isinstance(part, str))
    return Message(setting, f" ({entry})" if entry else "", " is not valid: ", reason_in(problem), ".")


def reason_in(problem: ErrorDetails) -> str:
    """Why pydantic refused a value. The reason that one of our validators gave keeps its remedies."""
    if problem["type"] == "value_error":
        reason: str = problem["ctx"]["error"].args[0]
        return reason
    return problem["msg"].replace("Input should", "it should")


class Selectors(Section):
    body: str = ""
    title: str = ""
    date: str = ""
    remove: str = ""


class CrawlSettings(Section):
    """Collecting articles: paraloom crawl"""

    contact: str = Field("", description="Your e-mail or web address, so that publishers can reach you.")
    delay: float = Field(2.0, ge=0, le=3600, description="Seconds between two requests to one site.")
    max_pages: int = Field(200, ge=1, description="Pages to try on each site in one run.")
    timeout: float = Field(30.0, gt=0, le=600, description="Seconds that one download may take.")
    sections: list[str] = Field([], description="Keep only these sections of the sites.", examples=[["gundem", "spor"]])
    since: datetime.date | None = Field(
        None, description="Leave out articles from before this day.", examples=[datetime.date(2026, 1, 1)]
    )
    until: datetime.date | None = Field(
        None, description="Leave out articles from after this day.", examples=[datetime.date(2026, 1, 31)]
    )
    daily: bool = Field(False, description="Crawl all the sites once a day while the app is running.")
    selectors: dict[str, Selectors] = Field(
        {},
        description="CSS selectors (body, title, date, remove) for a site that is read badly.",
        examples=[{"news.example": {"body": ".story p", "remove": ".advert"}}],
    )


class Rules(Section):
    """The word rules that a candidate pair must pass."""

    min_words: int = Field(5, ge=1, description="A sentence has at least this many words.")
    max_words: int = Field(40, ge=1, le=10_000, description="A sentence has at most this many words.")
    min_shared: int = Field(5, ge=1, description="A pair shares at least this many distinct words.")
    min_shared_content: int = Field(3, ge=0, description="At least this many shared words are not on the stop list.")
    max_length_gap: int = Field(7, ge=0, description="A pair's lengths differ by at most this many words.")
    min_length_ratio: float = Field(0.0, ge=0, le=1, description="The least ratio of the shorter length to the longer.")
    min_jaccard: float = Field(
        0.0, ge=0, le=1, description="The least word overlap: shared words over all distinct words."
    )

    @model_validator(mode="after")
    def _some_length_fits(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError(
                Message(SettingName("pairing.min_words"), " must not be above ", SettingName("pairing.max_words"))
            )
        return self


class PairingSettings(Rules):
    """Finding candidate pairs: paraloom pair. All bounds are inclusive."""

    rules: Literal["tupc", "wide", "msrpc", "twitter"] = Field(
        "tupc",
        description='The rules: "tupc", "msrpc", "twitter", or "wide", which adds pairs with few shared words.',
    )
    parts: Literal["all", "titles", "titles-and-leads"] = Field(
        "all", description='The sentences that may pair: "all", "titles" or "titles-and-leads".'
    )
    window_days: int = Field(3, ge=0, le=36_500, description="Dated articles pair within this many days.")
    same_outlet: bool = Field(False, description="Whether two sentences may come from one outlet.")
    search_stories: bool = Field(
        True, description="Whether tupc and wide add pairs from one story that are alike but fail the word rules."
    )
    min_closeness: float = Field(
        0.25, ge=0, le=1, description="The least n-gram cosine of a pair that fails the word rules."
    )
    stop_words: int = Field(150, ge=0, description="How many words go on a newly derived stop list.")

    @property
    def only_headlines(self) -> bool:
        return self.parts != "all"


ShortText = Annotated[str, Field(max_length=limits.QUESTION_CHARACTERS, pattern=r"\S")]


class RatingSettings(Section):
    """The rating campaign: paraloom invite, paraloom serve"""

    raters: int = Field(4, ge=1, le=limits.RATERS_PER_PAIR, description="Ratings that each pair gets.")
    scale: str = Field(
        "sts",
        description=Message(
            '"sts" (0 to 5), "binary" (0 and 1), "ternary" (-1 to 1), "four" (1 to 4), or your own, such as\n'
            '"1 to 7". Choose before anyone rates, and make ',
            SettingName("export.yes_from"),
            " and the guidelines fit.",
        ),
    )
    scale_labels: list[Annotated[str, Field(max_length=limits.QUESTION_CHARACTERS)]] = Field(
        [], description="Your own words for each score, lowest first.", examples=[["No", "Partly", "Yes"]]
    )
    stop_early: bool = Field(
        False, description="Close a pair once more ratings cannot change its binary label. A tenth get all theirs."
    )
    risk: float = Field(
        0.0,
        ge=0,
        le=limits.RISK,
        description="When stopping early, also close a pair whose label is very unlikely to change. About this share\n"
        "of the labels, such as 0.005, may then differ from rating in full. 0: close only when certain.",
    )
    hold_minutes: float = Field(
        10.0, gt=0, description="A pair that is shown but not rated goes to someone else after this long."
    )
    panels: int = Field(
        1, ge=1, le=100, description="1: any rater gets any pair. More: raters form fixed panels that split the pairs."
    )
    cap: int = Field(0, ge=0, le=limits.CAP, description="The most pairs that one person rates. 0: no cap.")
    warm_up: str = Field(
        "", description='A picture or clip in the project folder for raters to describe first, such as "clip.mp4".'
    )
    pass_mark: float = Field(
        0.7, ge=0, le=1, description="The share of practice pairs, if you import any, to rate closely enough."
    )
    practice_tries: int = Field(
        2, ge=1, le=100, description="After so many tries at the practice, only you can let a rater in."
    )
    check_every: int = Field(
        20, ge=0, description="One hidden check pair, if you import any, for this many pairs. 0: none."
    )
    tolerance: int | None = Field(
        None,
        ge=0,
        description="By how many points a practice or check answer may be off. If not set: a fifth of the scale.",
        examples=[1],
    )
    repeat_every: int = Field(0, ge=0, description="One repeat of an earlier pair for this many pairs. 0: none.")
    port: int = Field(8000, ge=1, le=65535, description="The port to serve on.")
    local_network: bool = Field(False, description="Open the app to phones and computers on this computer's network.")
    public_url: str = Field(
        "",
        pattern=r"^(https?://\S+)?$",
        description='Where raters reach the app, such as "https://lab.example/rate". Empty: this computer.',
    )

    @field_validator("scale")
    @classmethod
    def _is_scale(cls, scale: str) -> str:
        project_scale(scale)
        return scale

    @model_validator(mode="after")
    def _suits_the_scale(self) -> Self:
        points = len(self.rating_scale.scores)
        most = limits.RATERS_WITH_RISK if points <= len(NAMED_SCALES["sts"].scores) else limits.RATERS_WITH_RISK_LONG
        if self.stop_early and self.risk and self.raters > most:
            raise ValueError(Message(SettingName("rating.risk"), f" goes with at most {most} raters for a pair"))
        if self.tolerance is not None and self.tolerance >= points - 1:
            raise ValueError(f"a tolerance of {self.tolerance} would pass any answer on a scale of {self.rating_scale}")
        return self

    @property
    def rating_scale(self) -> RatingScale:
        return project_scale(self.scale, tuple(self.scale_labels))

    @property
    def address(self) -> str:
        return self.public_url or f"http://127.0.0.1:{self.port}"


Share = Annotated[float, Field(ge=0, le=1)]


class StudySettings(Section):
    """Consent, crowds and classes: paraloom signup. The consent text is the file consent.md."""

    contact: str = Field("", max_length=300, description="Whom raters can write to, such as your e-mail address.")
    questionnaire: list[Literal["first_language", "region", "age"]] = Field(
        [], description="What to ask each rater once.", examples=[["first_language", "region", "age"]]
    )
    regions: list[str] = Field([], description="The regions to choose from. Empty: raters type their own.")
    id_parameter: str = Field(
        "PROLIFIC_PID",
        pattern=r"^[A-Za-z0-9_-]+$",
        description="The part of the sign-up address that holds a visitor's participant id.",
    )
    ask_for_id: bool = Field(
        False, description="Whether a visitor whose address holds no id must type one, such as a student number."
    )
    completion: str = Field(
        "", max_length=limits.URL_CHARACTERS, description="The code or address for those who sign up and finish."
    )
    screen_out: str = Field(
        "", max_length=limits.URL_CHARACTERS, description="The code or address for those who fail the practice."
    )
    pause_below: Share = Field(0.0, description="Pause a rater with less than this share of checks right. 0: never.")
    pause_after: int = Field(3, ge=1, le=1000, description="The checks that a rater answers before they can be paused.")

    @model_validator(mode="after")
    def _codes_differ(self) -> Self:
        if self.completion and self.completion.strip() == self.screen_out.strip():
            raise ValueError(
                Message(SettingName("study.screen_out"), " must differ from ", SettingName("study.completion"))
            )
        return self


class LabelRule(Section):
    yes_from: int = Field(
        YES_FROM,
        description="A score of this or more is a vote for paraphrase. If not set: three fifths of the way up the "
        "scale, rounded up.",
    )
    majority: float = Field(
        0.5,
        ge=0.5,
        le=1,
        description="The share of votes that a label needs. With less, or a tie, a pair is debatable.",
    )


class ExportSettings(LabelRule):
    """Labels and the release: paraloom export corpus"""

    train: Share = Field(0.6, description="The share of pairs for training. The three splits' shares add up to 1.")
    dev: Share = Field(0.0, description="The share for tuning a system.")
    test: Share = Field(0.4, description="The share for testing.")
    title: str = Field("", description="The corpus's name, for the dataset card.")
    authors: list[str] = Field(
        [], description="Its authors, each with the family name first.", examples=[["Kaya, Ayşe"]]
    )
    url: str = Field("", description="The address or DOI where it will be found.")
    credit: str = Field("", description="Anything else to say of who made it and how.")
    licence: str = Field("", description='The licence of your labels, such as "cc-by-4.0".')
    version: str = Field("", description='The release\'s version, such as "1.0". Empty: 1, 2, 3 as the corpus changes.')
    imported_columns: list[str] = Field(
        [], description="The further columns of imported files to release. All others stay out.", examples=[["method"]]
    )
    leave_out: list[str] = Field(
        [], description="Imported columns to keep out even if they would fill the release's own.", examples=[["url1"]]
    )
    leave_out_outlets: list[str] = Field(
        [], description="Outlets whose pairs to keep out.", examples=[["news.example"]]
    )
    leave_out_reserved: bool = Field(
        False, description="Neither queue nor release text from pages that reserve text-mining rights."
    )

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        if abs(self.train + self.dev + self.test - 1) > _ROUNDING_SLACK:
            raise ValueError("train, dev and test must add up to 1")
        return self


class StatementSettings(Section):
    """Data statement: what reviewers ask. The card and the paper give your answers, and say which are missing."""

    recruitment: str = Field("", title="Recruitment", description="Who were the raters, and how did you find them?")
    pay: str = Field("", title="Pay", description="What were they paid, or were they volunteers?")
    training: str = Field("", title="Training", description="How were they instructed and trained?")
    languages: str = Field(
        "", title="The raters' languages", description="Which languages and varieties do they speak?"
    )
    ethics_approval: str = Field(
        "", title="Ethics approval", description="Who approved the study, or why did it need no approval?"
    )
    source_terms: str = Field(
        "", title="The sources' terms", description="Under which terms or law do you use and share the text?"
    )
    personal_data: str = Field(
        "", title="Personal data", description="Does the text tell of people, and what did you do about that?"
    )
    use_of_models: str = Field(
        "", title="Use of models", description="Did a model write, translate or rate anything, or help the raters?"
    )


class QuestionSettings(Section):
    """One further question. What is left out of a ready question stays as it is shipped."""

    text: ShortText | None = Field(None, description="The question, as raters see it.")
    choices: list[ShortText] | None = Field(
        None, min_length=2, max_length=limits.CHOICES, description="The answers to choose from."
    )
    multiple: bool = Field(False, description="Whether a rater may choose several, or none.")
    scores: list[int] = Field([], description="Ask only after these scores. Empty: after any.")


class Settings(Section):
    """Settings of a Paraloom project. The values that it starts with are the defaults."""

    language: str = Field(description="The BCP 47 tag of the corpus's language.")
    seed: int = Field(0, ge=0, lt=2**32, description="The same seed gives the same samples, splits and folds.")
    database: str = Field(
        "",
        description=Message(
            "Where the store is. Empty: a file in the project folder. For PostgreSQL, ",
            Run("move", "postgresql://USER@HOST/NAME"),
        ),
    )
    crawl: CrawlSettings = CrawlSettings()
    pairing: PairingSettings = PairingSettings()
    rating: RatingSettings = RatingSettings()
    study: StudySettings = StudySettings()
    export: ExportSettings = Field(ExportSettings(), validate_default=True)
    statement: StatementSettings = StatementSettings()
    text: TextSettings = TextSettings()
    questions: dict[str, QuestionSettings] = Field(
        {},
        max_length=limits.QUESTIONS,
        description="Further questions follow a pair's score. With choices in your own words, the two sentences are no "
        "longer shuffled, so that “the first” is the same one for every rater.",
    )

    @field_validator("export")
    @classmethod
    def _cut_is_on_the_scale(cls, export: ExportSettings, info: ValidationInfo) -> ExportSettings:
        if "rating" not in info.data:
            return export
        scale: RatingScale = info.data["rating"].rating_scale
        if "yes_from" not in export.model_fields_set:
            return export.model_copy(update={"yes_from": scale.usual_yes_from})
        if export.yes_from not in scale.scores[1:]:
            cut = SettingName("export.yes_from")
            bounds = f" must be above {scale.lowest} and at most {scale.highest}. The usual one is "
            raise ValueError(Message(f"on a scale of {scale}, ", cut, bounds, cut, f" = {scale.usual_yes_from}"))
        return export

    @field_validator("questions")
    @classmethod
    def _can_be_asked(cls, questions: dict[str, QuestionSettings], info: ValidationInfo) -> dict[str, QuestionSettings]:
        for name, question in questions.items():
            question_of(name, **dict(question))
            if "rating" in info.data and not set(question.scores) <= set(info.data["rating"].rating_scale.scores):
                raise ValueError(f"the scores of {name} must be on the scale of {info.data['rating'].rating_scale}")
        return questions

    @property
    def further_questions(self) -> tuple[Question, ...]:
        return tuple(question_of(name, **dict(question)) for name, question in self.questions.items())

    @field_validator("language")
    @classmethod
    def _is_tag(cls, tag: str) -> str:
        try:
            return normal_tag(tag)
        except ParaloomError:
            raise ValueError('it must be a BCP 47 tag, such as "tr" or "pt-BR"') from None
