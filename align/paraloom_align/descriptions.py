"""How pairs were found and sampled, in the words of the dataset card and the paper. It loads no heavy library."""

# The figures of the alignment that its description quotes.
MOST_WORDS_A_SIDE = 100
PLACES_A_NEGATIVE = 4

ALIGNMENT_METHOD = (
    "aligning versions of one text. Where both have rows with references, such as verses, rows with the same reference "
    "are a pair. All else was aligned in reading order, by character n-grams and length, with up to three sentences a "
    f"side. A side has at most {MOST_WORDS_A_SIDE} words. Pairs with the very same words were dropped. As negatives, "
    f"up to one aligned place in {PLACES_A_NEGATIVE} was also set against a lookalike from another place, unless the "
    "two were so alike within one version as to be a refrain or parallel passages."
)

# How a pair came into the queue: the meaning of each value of `drawn_by`.
DRAWN_BY = {
    "promising": "By an estimate from the text: likely paraphrases, many with few shared words, and near misses.",
    "balanced": "Evenly from bands of word overlap, with hard cases favoured.",
    "best": "Highest word overlap first.",
    "random": "At random from the candidates.",
    "learned-random": "At random from the shortlist, as the unguided share of a batch that a classifier guided.",
    "learned-hard-yes": "Few shared words, yet likely to be a paraphrase by the ratings so far.",
    "learned-hard-no": "Many shared words, yet unlikely to be a paraphrase by the ratings so far.",
    "learned-balance": "Among the surest of either kind, to bring the labels towards the balance asked for.",
    "audit": "At random from the pairs that were mined as silver, to measure their precision.",
    "curated": "Chosen by the owner.",
    "written": "A rater wrote sentence 2, as a rewrite of sentence 1.",
    "import": "Brought in from a file.",
}
