from cotakt_scheduler.cli import main

main()
