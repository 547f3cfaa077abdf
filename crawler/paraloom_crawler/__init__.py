"""Finding, fetching and importing articles."""

import warnings

# trafilatura's downloader, which is not used here, warns on import that it could not speak SOCKS.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
