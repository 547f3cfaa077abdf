from paraloom_identify.text.model_formats import FORMATS as FORMATS  # moved
