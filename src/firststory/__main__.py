from firststory.cli import main

main()
