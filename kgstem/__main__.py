from kgstem.cli import main

main()
