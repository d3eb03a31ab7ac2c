from cocotaki.app.cli import main

main()
