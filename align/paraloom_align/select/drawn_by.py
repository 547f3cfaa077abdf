from paraloom_align.descriptions import DRAWN_BY as DRAWN_BY  # moved
