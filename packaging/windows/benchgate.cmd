@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Benchgate.exe" "%~dp0..\app\bin\benchgate.js" %*
exit /b %errorlevel%
