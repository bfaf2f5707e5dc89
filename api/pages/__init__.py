"""The pages: the workers' editor and the requesters' dashboard."""

from flask import Flask

from api.pages import dashboard, editor


def register(app: Flask) -> None:
    app.register_blueprint(editor.blueprint)
    app.register_blueprint(dashboard.blueprint)
