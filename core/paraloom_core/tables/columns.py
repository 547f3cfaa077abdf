from paraloom_core.tables.headers import ARTICLE_COLUMNS as ARTICLE_COLUMNS  # moved
from paraloom_core.tables.headers import PAIR_COLUMNS as PAIR_COLUMNS  # moved
from paraloom_core.tables.headers import Vocabulary as Vocabulary  # moved
from paraloom_core.tables.headers import plain_name as plain_name  # moved
