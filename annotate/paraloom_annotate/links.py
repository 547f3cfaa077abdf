# ruff: noqa
from paraloom_annotate.raters.invitations import Invitation as Invitation  # moved
from paraloom_annotate.raters.invitations import Visitor as Visitor  # moved
from paraloom_annotate.raters.invitations import invite as invite  # moved
from paraloom_annotate.raters.invitations import add_invitations as add_links  # moved
from paraloom_annotate.raters.invitations import holder_of_id as holder_of_id  # moved
from paraloom_annotate.raters.invitations import checked_name as checked_name  # moved
from paraloom_annotate.raters.invitations import invite_owner as invite_owner  # moved
from paraloom_annotate.raters.invitations import visitor_with as visitor_with  # moved
from paraloom_annotate.raters.invitations import hashed as hashed  # moved
from paraloom_annotate.raters.invitations import is_local as is_local  # moved
from paraloom_annotate.raters.invitations import address_of as address_of  # moved
