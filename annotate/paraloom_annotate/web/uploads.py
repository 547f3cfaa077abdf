# ruff: noqa
from paraloom_annotate.web.forms import _upload_views as _upload_views  # moved
from paraloom_annotate.web.forms import takes_upload as takes_upload  # moved
from paraloom_annotate.web.forms import allow_upload as allow_upload  # moved
from paraloom_annotate.web.forms import SpoolingRequest as SpoolingRequest  # moved
