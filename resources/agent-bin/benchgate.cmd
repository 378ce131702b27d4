@echo off
rem The command, for the agents and code checks of the loop, which puts this folder on their PATH.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%LOOP_BENCHGATE_NODE%" "%LOOP_BENCHGATE_SCRIPT%" %*
