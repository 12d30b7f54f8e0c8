"""Where claims are kept: claims files, marked papers and the command line."""
