CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Member"
  FOR EACH ROW EXECUTE FUNCTION announce_change('userId', 'organizationId');

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "Invitation"
  FOR EACH ROW EXECUTE FUNCTION announce_change('id', 'organizationId');
