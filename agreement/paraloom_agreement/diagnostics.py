from paraloom_agreement.raters import RaterRecords as RaterRecords  # moved
