"""Migrations run inside the transaction that the store opens."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
