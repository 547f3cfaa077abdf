"""Every limit on size, nesting and rate. docs/settings.md lists them for users."""

MIB = 1024 * 1024

# Files
FILE_BYTES = 1024 * MIB  # after decompression
UPLOAD_BYTES = 2048 * MIB  # all the files that a page sends at once
UPLOAD_FILES = 100_000
ARTICLE_CHARACTERS = 1_000_000
VERSION_CHARACTERS = 20_000_000
VERSION_LINES = 1_000_000
VERSIONS_IN_A_SET = 50
DOCX_BYTES = 200 * MIB  # after decompression
SENTENCE_CHARACTERS = 10_000
NAME_CHARACTERS = 100
ID_CHARACTERS = 200
HEADER_SEARCH_ROWS = 30
COLUMNS = 2000
CSV_COLUMNS = 50_000  # a row for each rater may have a column for each pair
SHEET_CELLS = 12_000_000  # from A1 to the last filled row and column
PACKING = 200  # unpacked size over packed; real files stay far below
HARMLESS_BYTES = 64 * MIB  # unpacked, however tightly they were packed
WARC_HEADER_BYTES = MIB  # of one record
FURTHER_COLUMNS = 50  # that a file of pairs passes on to the release
CATEGORIES = 101  # of a scale other than 0 to 5
COUNTED_ITEMS = 1_000_000  # that a table of counts stands for
RATERS = 10_000
RATERS_COMPARED_IN_PAIRS = 1000

# Crawling
PAGE_BYTES = 10 * MIB  # after decompression
PAGE_DEPTH = 5000  # elements inside one another
SITEMAP_BYTES = 50 * MIB  # the sitemap protocol's own limit
ROBOTS_BYTES = MIB // 2  # RFC 9309 asks for at least 500 KiB
URL_CHARACTERS = 2000
REDIRECTS = 10
RETRIES = 2
FAILURES_IN_A_ROW = 5
FAILED_RUNS_PER_PAGE = 3
LONGEST_WAIT_SECONDS = 120
LONGEST_RETRY_AFTER = 7 * 24 * 3600
LONGEST_CRAWL_DELAY = 3600
SITEMAPS_PER_SITE = 20
FEEDS_PER_SITE = 20
SECTIONS_PER_SITE = 30
SITES_AT_ONCE = 64
LENGTHS_ON_A_PAGE = 1000  # different ones, among the sentences that a rebuild seeks there

# Pairing
KEEP_ALL_PAIRS = 20_000_000
CANDIDATES_ESTIMATED = 6000  # by select, and ten more for each pair that it tries
CLUSTER_WAIT_SECONDS = 15

# Rating
RATERS_PER_PAIR = 100
RATERS_WITH_RISK = 10
RATERS_WITH_RISK_LONG = 6  # on a scale of more than six points
SCALE_POINTS = 11
SCORE = 99  # above or below zero, so that it fits on a button
QUESTIONS = 5
CHOICES = 9  # of a question: each has a key
QUESTION_CHARACTERS = 200  # also of a choice and of a score's label
RISK = 0.1
CAP = 1_000_000_000
CONNECTIONS = 500  # open at once; select() on Windows takes 512
REQUEST_BYTES = 64 * 1024
COMMENT_CHARACTERS = 1000
PAIRS_AHEAD = 10
PAIRS_OFFLINE = 35
OFFLINE_HOURS = 12
WORKBOOK_PAIRS = 5000
SENTENCES_TO_REWRITE = 20_000  # in a project
REWRITES_OF_A_KIND = 100  # for one sentence
REWRITE_CHARACTERS = 2000  # and half as many in the sentence
TASKS_OFFLINE = 20
FAILED_LOGINS_A_MINUTE = 20
SIGN_UPS_A_MINUTE = 600  # from one address, which a whole lecture hall may share
CONSENT_CHARACTERS = 50_000
STORE_WAIT_SECONDS = 60
