# ruff: noqa
from paraloom_annotate.raters.invitations import network_hosts as network_hosts  # moved
from paraloom_annotate.raters.invitations import shared_address as shared_address  # moved
