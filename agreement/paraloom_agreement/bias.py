from paraloom_agreement.coefficients import rater_biases as rater_biases  # moved
