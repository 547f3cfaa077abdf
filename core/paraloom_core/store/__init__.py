"""The project's database: its schema, migrations and the queries that stages share."""
