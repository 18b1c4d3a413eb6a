import ca.uhn.fhir.context.FhirContext;
import ca.uhn.fhir.context.support.DefaultProfileValidationSupport;
import ca.uhn.fhir.validation.FhirValidator;
import ca.uhn.fhir.validation.ResultSeverityEnum;
import java.nio.file.Files;
import java.nio.file.Path;
import org.fhir.ucum.UcumEssenceService;
import org.hl7.fhir.common.hapi.validation.support.CommonCodeSystemsTerminologyService;
import org.hl7.fhir.common.hapi.validation.support.InMemoryTerminologyServerValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.ValidationSupportChain;
import org.hl7.fhir.common.hapi.validation.validator.FhirInstanceValidator;

/** Prints the first error in each line of the files: a unit in units.txt, a resource elsewhere. */
public class ValidateFhir {
  public static void main(String[] files) throws Exception {
    FhirContext context = FhirContext.forR4();
    FhirValidator validator = context.newValidator();
    validator.registerValidatorModule(
        new FhirInstanceValidator(
            new ValidationSupportChain(
                new DefaultProfileValidationSupport(context),
                new InMemoryTerminologyServerValidationSupport(context),
                new CommonCodeSystemsTerminologyService(context))));
    var ucum = new UcumEssenceService(FhirContext.class.getResourceAsStream("/ucum-essence.xml"));
    for (String file : files) {
      for (String line : Files.readAllLines(Path.of(file))) {
        String error =
            file.endsWith("units.txt")
                ? ucum.validate(line)
                : validator.validateWithResult(line).getMessages().stream()
                    .filter(each -> each.getSeverity().compareTo(ResultSeverityEnum.ERROR) >= 0)
                    .map(each -> each.getLocationString() + ": " + each.getMessage())
                    .findFirst()
                    .orElse(null);
        if (error != null) {
          System.out.println(Path.of(file).getFileName() + "\t" + error.replace('\n', ' '));
        }
      }
    }
  }
}
