from paraloom_agreement.estimates import Estimate as Estimate  # moved
