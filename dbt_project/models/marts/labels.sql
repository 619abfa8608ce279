{{ first_announcements('is_counted') }}
