from lcs_fast.cli import main

main()
