complete --command whimbrel --arguments '(whimbrel --complete (commandline -opc)[2..] "$(commandline -ct)")'
