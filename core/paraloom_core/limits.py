"""Every limit on size, nesting and rate. docs/reference/limits.md is made from the headings and comments here."""

MIB = 1024 * 1024

# Files
FILE_BYTES = 1024 * MIB  # An imported file.
UPLOAD_BYTES = 2048 * MIB  # All the files of one upload in the browser.
UPLOAD_FILES = 100_000  # Files in one upload.
ARTICLE_CHARACTERS = 1_000_000  # Characters in an article.
VERSION_CHARACTERS = 20_000_000  # Characters in a version of a text.
VERSION_LINES = 1_000_000  # Lines in a version of a text.
VERSIONS_IN_A_SET = 50  # Versions in a set.
DOCX_BYTES = 200 * MIB  # The markup in a Word file.
SENTENCE_CHARACTERS = 10_000  # Characters in a sentence of a pair, or in a cell of a further column.
NAME_CHARACTERS = 100  # Characters in a rater's name, a participant id or a further column's header.
ID_CHARACTERS = 200  # Characters in a pair's id.
HEADER_SEARCH_ROWS = 30  # Rows at the top of a table, among which its header must be.
COLUMNS = 2000  # Different keys in a JSON file.
CSV_COLUMNS = 50_000  # Columns in a CSV or TSV file, which may have one for each pair.
SHEET_CELLS = 12_000_000  # Cells in a sheet, from A1 to the last filled row and column. Half as many in .xls.
PACKING = 200  # Times its own size to which a workbook, or a Word, Parquet or .gz file, may unpack.
HARMLESS_BYTES = 64 * MIB  # What a Word, Parquet or .gz file, or the text in a workbook, may always unpack to.
WARC_HEADER_BYTES = MIB  # The header of one record in a WARC file.
FURTHER_COLUMNS = 50  # Further columns that a file of pairs passes on to the release.

# Crawling
PAGE_BYTES = 10 * MIB  # A web page.
PAGE_DEPTH = 5000  # Elements inside one another on a page.
SITEMAP_BYTES = 50 * MIB  # A sitemap. This is the sitemap protocol's own limit.
ROBOTS_BYTES = MIB // 2  # The part of robots.txt that is read. RFC 9309 asks for at least 500 KiB.
URL_CHARACTERS = 2000  # Characters in an address.
REDIRECTS = 10  # Redirects of one request.
RETRIES = 2  # Retries of one request.
FAILURES_IN_A_ROW = 5  # Failures in a row, after which a site is left for that run.
FAILED_RUNS_PER_PAGE = 3  # Runs in which a failing page is tried.
LONGEST_WAIT_SECONDS = 120  # Seconds for which a crawl waits when a site asks it to (Retry-After).
LONGEST_RETRY_AFTER = 7 * 24 * 3600  # Seconds (a week) for which a longer Retry-After is remembered.
LONGEST_CRAWL_DELAY = 3600  # Seconds of Crawl-delay. A site that asks for more is left alone.
SITEMAPS_PER_SITE = 20  # Sitemaps of a site in one run.
FEEDS_PER_SITE = 20  # Feeds of a site in one run.
SECTIONS_PER_SITE = 30  # Section pages of a site in one run.
SITES_AT_ONCE = 64  # Sites that are crawled at once.
LENGTHS_ON_A_PAGE = 1000  # Different lengths among the sentences that a rebuild seeks on one page.

# Pairing
KEEP_ALL_PAIRS = 20_000_000  # Pairs that `pair --keep-all` stores for one date window.
CANDIDATES_ESTIMATED = 6000  # Candidates whose text `select` reads, and ten more for each pair that it tries.
CLUSTER_WAIT_SECONDS = 15  # Seconds of waiting for a Dask scheduler, and as many for its first worker.

# Rating
RATERS = 10_000  # Raters in a project or a file, those who sign up included.
RATERS_PER_PAIR = 100  # Ratings that a pair is to get.
RATERS_WITH_RISK = 10  # Ratings that a pair is to get, when stopping early with a risk.
RATERS_WITH_RISK_LONG = 6  # The same, on a scale of more than six points.
RISK = 0.1  # The `risk` of stopping early.
SCALE_POINTS = 11  # Points on a scale. It has at least 2.
SCORE = 99  # A score, above or below zero, so that it fits on a button.
LABEL_CHARACTERS = 40  # Characters in a score's label.
QUESTIONS = 5  # Further questions.
CHOICES = 9  # Choices of a question, so that each has a key.
QUESTION_CHARACTERS = 200  # Characters in a question or a choice.
COMMENT_CHARACTERS = 1000  # Characters in a comment.
CONSENT_CHARACTERS = 50_000  # Characters in a consent text.
CAP = 1_000_000_000  # The cap on the pairs that one person rates.
PAIRS_AHEAD = 10  # Pairs that a program holds ahead through the API.
PAIRS_OFFLINE = 35  # Pairs that the rating page holds ahead, for when it has no connection.
OFFLINE_HOURS = 12  # Hours for which those pairs are kept for a page that is not heard from.
WORKBOOK_PAIRS = 5000  # Pairs in a rater's workbook.

# Rewriting
SENTENCES_TO_REWRITE = 20_000  # Sentences to rewrite in a project.
REWRITES_OF_A_KIND = 100  # Rewrites of one kind for a sentence.
REWRITE_CHARACTERS = 2000  # Characters in a rewrite. The sentence to rewrite may have half as many.
TASKS_OFFLINE = 20  # Tasks that a writer holds ahead.

# Serving
CONNECTIONS = 500  # Open connections, beyond which the longest idle is closed. Windows can watch only 512.
REQUEST_BYTES = 64 * 1024  # A request that is no upload.
FAILED_LOGINS_A_MINUTE = 20  # Wrong links in a minute from one address.
SIGN_UPS_A_MINUTE = 600  # Sign-ups in a minute from one address, which a whole lecture hall may share.
STORE_WAIT_SECONDS = 60  # Seconds of waiting for another writer of the store.

# Agreement
CATEGORIES = 101  # Different ratings in a file.
COUNTED_ITEMS = 1_000_000  # Items that a table of counts stands for.
RATERS_COMPARED_IN_PAIRS = 1000  # Raters who are compared two by two. Fewer on a scale of more than six points.
