from paraloom_agreement.report import agreement_summary as agreement_summary  # moved
from paraloom_agreement.report import vote_table as vote_table  # moved
