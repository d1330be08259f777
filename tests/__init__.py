"""This file keeps `tests` from meaning the package of that name that Flask-WebSub installs."""
