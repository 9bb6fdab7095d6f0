"""From labels to the tables of a paper. `report` and `analyse` take their shares and dwells from here."""
