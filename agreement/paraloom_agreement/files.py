from paraloom_agreement.rated_files import questions_in as questions_in  # moved
from paraloom_agreement.rated_files import read_any_ratings as read_any_ratings  # moved
