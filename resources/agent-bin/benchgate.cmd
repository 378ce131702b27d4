@echo off
rem The command, for the agents and gates of the loop, which puts this folder on their PATH.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%BENCHGATE_NODE%" "%BENCHGATE_SCRIPT%" %*
