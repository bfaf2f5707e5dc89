"""The pages: the workers' editor, the requesters' dashboard and the API reference."""

from flask import Flask

from api.pages import dashboard, editor, reference


def register(app: Flask) -> None:
    app.register_blueprint(editor.blueprint)
    app.register_blueprint(dashboard.blueprint)
    app.register_blueprint(reference.blueprint)
