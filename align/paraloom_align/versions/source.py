from paraloom_align.versions.version_source import VersionReport as VersionReport  # moved
