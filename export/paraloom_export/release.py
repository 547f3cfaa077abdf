from paraloom_export.release_summary import Release as Release  # moved
from paraloom_export.release_summary import release_grid as release_grid  # moved
from paraloom_export.releasing import export_corpus as export_corpus  # moved
