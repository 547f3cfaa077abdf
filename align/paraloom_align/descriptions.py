"""How pairs were found and sampled, in the words of the dataset card and the paper. It loads no heavy library."""

# Figures of the alignment.
MOST_WORDS_A_SIDE = 100
PLACES_A_NEGATIVE = 4

# The ways in which a pair is found in versions of a text, each to follow "were found".
BY_ROWS, ALIGNED, OTHER_ROWS, OTHER_PLACES = "rows", "aligned", "other rows", "other places"
FOUND_IN_VERSIONS = {
    BY_ROWS: (
        "as rows, such as verses, that have the same reference in two versions. A row was taken whole, or aligned "
        f"within itself if it had over {MOST_WORDS_A_SIDE} words. Rows with the very same words were dropped."
    ),
    ALIGNED: (
        "by aligning versions in reading order, by character n-grams and length. A side may be several sentences. "
        "Pairs with the very same words were dropped."
    ),
    OTHER_ROWS: (
        "as likely negatives: one version of a row was set against another version of another row that shares rare "
        "character n-grams with it. Rows so alike as to be a refrain or parallel passages were passed over."
    ),
    OTHER_PLACES: "as likely negatives: one version of a passage was set against a lookalike from another place.",
}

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
