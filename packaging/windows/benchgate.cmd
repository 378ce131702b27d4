@echo off
rem Benchgate.exe is a GUI program, to which Windows gives no console input. So the command has a Node of its own.
setlocal
set NODE_OPTIONS=
"%~dp0..\node\node.exe" "%~dp0..\app\bin\benchgate.js" %*
exit /b %errorlevel%
