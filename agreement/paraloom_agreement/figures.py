from paraloom_agreement.estimates import headline_figures as headline_figures  # moved
