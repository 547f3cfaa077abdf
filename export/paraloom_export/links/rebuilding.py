from paraloom_export.links_only.rebuilding import Rebuild as Rebuild  # moved
from paraloom_export.links_only.rebuilding import rebuild_release as rebuild_release  # moved
from paraloom_export.links_only.rebuilding import rebuild_report as rebuild_report  # moved
