from paraloom_export.documents.origins import made_up_outlets as made_up_outlets  # moved
from paraloom_export.documents.origins import mark_made_up as mark_made_up  # moved
