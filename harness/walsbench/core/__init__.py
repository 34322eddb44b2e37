"""Languages, features, tasks and predictions, with the errors and limits that all else uses."""
