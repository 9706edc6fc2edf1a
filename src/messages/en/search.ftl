value-open-at = write a weekday and a time, such as "Fri 22:00"
